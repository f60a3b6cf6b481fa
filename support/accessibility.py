"""Accessibility checks with axe-core."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page


def find_serious_violations(page: Page, selector: str) -> list[str]:
    """Return the ids of the serious and critical axe rules that fail inside `selector`."""
    violations = Axe().run(page, context=selector).response["violations"]
    return [
        violation["id"]
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]
