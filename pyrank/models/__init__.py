"""Models by name, and the models that build their own query."""

from pyrank.models.registry import available_models, load_model

__all__ = ["available_models", "load_model"]
