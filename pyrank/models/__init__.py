"""Models by name, and the models that build their own query."""

from pyrank.models.registry import available_models, load_model
from pyrank.models.rm3 import RM3
from pyrank.models.sdm import SequentialDependence
from pyrank.models.wrapper import WrappingSimilarity

__all__ = ["RM3", "SequentialDependence", "WrappingSimilarity", "available_models", "load_model"]
