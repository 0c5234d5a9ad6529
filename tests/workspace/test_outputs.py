import os

import pytest

from goldlist.errors import InputError
from goldlist.workspace.outputs import check_output


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_or_device_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "summary.md")
    with pytest.raises(InputError, match="is no ordinary file"):
        check_output(tmp_path / "summary.md", None)
