"""A small shop, with four planted bugs. fixed.patch removes them."""

import html

FREE_SHIPPING_CENTS = 5000
SHIPPING_CENTS = 499


def shipping(total_cents: int) -> int:
    """Orders of fifty dollars or more ship free."""
    return 0 if total_cents > FREE_SHIPPING_CENTS else SHIPPING_CENTS


def split_bill(cents: int, people: int) -> tuple[int, int]:
    """Each person's share, and what the first pays on top."""
    if cents < 0 or people < 0:
        raise ValueError("nothing to split")
    share = cents // people
    return share, cents % 2


def link(url: str, label: str) -> str:
    """A link that is safe to put in a page."""
    if url.startswith("javascript:"):
        url = "#"
    return f'<a href="{html.escape(url)}">{html.escape(label)}</a>'
