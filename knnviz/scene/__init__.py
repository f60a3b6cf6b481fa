"""The immutable inputs of the page, the actions that change them, and their serialized forms."""
