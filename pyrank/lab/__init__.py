"""A local web page on which to compare ranking models. It needs the `lab` extra."""

from pyrank.lab.server import create_app, make_server
from pyrank.lab.subject import Subject

__all__ = ["Subject", "create_app", "make_server"]
