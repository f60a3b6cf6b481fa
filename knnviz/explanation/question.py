"""The heading above the plot."""

from knnviz.formatting import PLAIN_FORMAT, TextFormat
from knnviz.i18n import mark_translatable, translate_template
from knnviz.messages import translate
from knnviz.tables.dataset import Dataset

# The label is named as a column, never used as a noun, so that any name fits: "Survived", "y".
_LABEL_PLACEHOLDER = "{label}"
_DEFAULT_TEMPLATE = mark_translatable("Predict {label} for the star.")
_TEMPLATES_BY_CLASS_COUNT = {
    2: mark_translatable("Predict {label} for the star: {first} or {second}?"),
    3: mark_translatable("Predict {label} for the star: {first}, {second} or {third}?"),
}
_MAX_LISTED_LENGTH = 44  # the total length of the classes, above which they are not listed


def split_question(
    dataset: Dataset | None, text_format: TextFormat = PLAIN_FORMAT
) -> tuple[str, str]:
    """Return the question's text before and after the name of the label."""
    classes, template = dataset.classes if dataset else (), _DEFAULT_TEMPLATE
    if sum(map(len, classes)) <= _MAX_LISTED_LENGTH:
        template = _TEMPLATES_BY_CLASS_COUNT.get(len(classes), template)
    names = map(text_format.format_name, classes)
    params = dict(zip(("first", "second", "third"), names, strict=False))
    prefix, suffix = translate_template(template).split(_LABEL_PLACEHOLDER)
    return prefix.format_map(params), suffix.format_map(params)


def describe_question(dataset: Dataset, text_format: TextFormat = PLAIN_FORMAT) -> tuple[str, str]:
    """Return the question, and a sentence on how it is answered."""
    prefix, suffix = split_question(dataset, text_format)
    question = f"{prefix}{text_format.format_name(dataset.roles.label)}{suffix}"
    if dataset.classes:
        return question, translate("Its k nearest neighbours vote.")
    return question, translate("Its k nearest neighbours are averaged.")
