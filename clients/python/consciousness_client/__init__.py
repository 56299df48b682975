"""A client for an Ingrain server. Each method returns the response as a plain dictionary."""

from .client import ConsciousnessClient, EventType, Layer
from .transport import ConsciousnessError

__all__ = ["ConsciousnessClient", "ConsciousnessError", "EventType", "Layer"]
