"""An example of a separate package that extends pyrank."""
