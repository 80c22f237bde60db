"""A folder's project, for a command. Only a new folder needs `projects.py`, which takes long to import."""

from agentloft.core.text import encodable
from agentloft.ledger.database import Database


def project_at(database: Database, folder: str) -> str:
    """The name that it has, or would have. Nothing is written."""
    folder = encodable(folder)
    if stored := database.value("SELECT project FROM places WHERE folder = ?", [folder]):
        return str(stored)
    from agentloft.ledger.projects import load_catalog

    return load_catalog(database).including([folder]).names[folder]
