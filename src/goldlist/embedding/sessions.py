"""Opens a BERT model on ONNX Runtime. A hub model's graph is built once, and kept beside the hub's cache."""

import tempfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from goldlist.embedding.weights import Weights
from goldlist.records.base import digest
from goldlist.workspace.scratch import replacing


def bert_session(weights: Weights, layers: int | None = None) -> Any:
    """The first `layers` of the model, or all. The session runs on the calling thread alone."""
    layers = layers or weights.config["num_hidden_layers"]
    kept = _place(weights.path, layers)
    if kept and kept.exists():
        with suppress(Exception):  # a damaged file is built again; the runtime's errors share no base class
            return _open(kept)
    from goldlist.embedding.graph import bert_graph

    graph = bert_graph(weights, layers)
    if kept:
        with suppress(OSError), replacing(kept) as scratch:
            scratch.write_bytes(graph)
    with tempfile.TemporaryDirectory() as folder:  # Given bytes, the runtime would keep them.
        (path := Path(folder, "graph.onnx")).write_bytes(graph)
        del graph
        return _open(path)


def _place(source: Path, layers: int) -> Path | None:
    """None for a model in the user's own folder. A hub file never changes, since its path names a commit."""
    from huggingface_hub import constants

    if not source.is_relative_to(constants.HF_HUB_CACHE):
        return None
    builder = files("goldlist.embedding").joinpath("graph.py").read_text(encoding="utf-8")
    return Path(constants.HF_ASSETS_CACHE, "goldlist", f"{digest([str(source), layers, builder])}.onnx")


def _open(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    # The runtime would fuse the additions into a layer norm that is ten times as slow.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
