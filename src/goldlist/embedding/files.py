"""The files of a model, from a folder or the Hugging Face hub. Downloaded files need no network."""

import json
from pathlib import Path
from typing import Any

from goldlist import progress
from goldlist.errors import InputError
from goldlist.local.runtime import quiet


class ModelFiles:
    def __init__(self, name: str) -> None:
        self.name = name
        folder = Path(name).expanduser()
        self.folder = folder if folder.is_dir() else None

    @property
    def identity(self) -> str:
        """Changes when a model in a folder is trained again."""
        if not self.folder:
            return self.name
        files = sorted(path for path in self.folder.rglob("*") if path.is_file())
        return repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])

    def path(self, file: str) -> Path | None:
        """None when the model has no such file."""
        if self.folder:
            return self.folder / file if (self.folder / file).is_file() else None
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        try:
            known = try_to_load_from_cache(self.name, file)
            if known is not None:
                return Path(known) if isinstance(known, str) else None
            quiet()
            with progress.task(f"Downloading {self.name}"):
                return Path(hf_hub_download(self.name, file))
        except errors.RemoteEntryNotFoundError:
            return None
        except (OSError, errors.HFValidationError) as error:
            raise self.unavailable(error) from None

    def settings(self, file: str) -> Any:
        """A JSON file of the model; empty where it has none."""
        path = self.path(file)
        return json.loads(path.read_text(encoding="utf-8")) if path else {}

    def unavailable(self, error: Exception) -> InputError:
        cause = str(error).strip().split("\n")[0]
        return InputError(
            f"Cannot load the embedding model {self.name}: {cause}\n"
            "Give its full name on the Hugging Face hub (owner/model) or a folder that holds it. "
            "The first use of a hub model needs the network, or a mirror in HF_ENDPOINT."
        )
