"""Reading memories and changing them by hand."""

from keepsake.memory.curation.service import Curation

__all__ = ["Curation"]
