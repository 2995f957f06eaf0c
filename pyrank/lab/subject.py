"""What the lab shows: one snapshot of an index, some models, and perhaps judged topics."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pyrank.errors import InputError
from pyrank.formats import Collection, line_up
from pyrank.index import Index
from pyrank.models import available_models, load_model
from pyrank.search import IndexSearcher
from pyrank.similarities import Parameter, Similarity

MOST_COLUMNS = 3


class Subject:
    """Every model is loaded here, at the start. A request can only choose among them.

    The page opens on the first three of `models`, and offers the installed ones too.
    """

    def __init__(
        self,
        index: Index,
        models: Sequence[str | Similarity] = (),
        collection: Collection | None = None,
        name: str | None = None,
    ) -> None:
        self.reader = index.reader()
        self.collection = collection and line_up(collection, self.reader.ids())
        self.name = name or (index.path.name if index.path else "an index in memory")
        usual = ["tfidf", "bm25", "bm25f"] if len(self.reader.fields) > 1 else ["tfidf", "bm25"]
        chosen = [load_model(model) for model in models or usual]
        if len(chosen) == 1:
            chosen.insert(0, load_model("tfidf" if chosen[0].name == "bm25" else "bm25"))
        self.models: dict[str, Similarity] = {}
        names = [model.name for model in chosen]
        for model in chosen:
            IndexSearcher(self.reader, model)  # This refuses a model that names an unknown field.
            # The sliders show the settings, so a label needs them only to tell two models apart.
            label = model.name if names.count(model.name) == 1 else model.label
            while label in self.models:
                label += "′"
            self.models[label] = model
        self.opening = list(self.models)[:MOST_COLUMNS]
        for name, installed in available_models().items():
            with suppress(TypeError, InputError):  # It has a parameter with no default.
                self.models.setdefault(name, installed())

    def controls(self, label: str) -> dict[str, Parameter]:
        """The parameters that the page may set: numbers and choices, and never free text."""
        parameters = self.models[label].parameters(self.reader.fields)
        return {name: each for name, each in parameters.items() if each.span or each.choices}

    def searcher(self, label: str, settings: Mapping[str, Any]) -> IndexSearcher:
        """A setting is a number within the slider's span, or the place of a choice."""
        if label not in self.models:
            raise InputError(f"the lab has no model {label!r}; start it with --model to add one")
        controls, changes = self.controls(label), {}
        for name, value in settings.items():
            if name not in controls:
                raise InputError(f"{label} has no parameter {name!r} that the lab can set")
            choices = controls[name].choices or ()
            low, high = controls[name].span or (0, len(choices) - 1)
            if type(value) not in (int, float) or not low <= value <= high:
                raise InputError(f"{name} must be from {low:g} to {high:g}, not {value!r}")
            changes[name] = choices[int(value)] if choices else value
        return IndexSearcher(self.reader, self.models[label].with_parameters(changes))
