"""The workspace: plain files in the user's repository."""

from goldlist.workspace.layout import Workspace

__all__ = ["Workspace"]
