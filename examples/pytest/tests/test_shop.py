import pytest
import shop
from pytest_fz import Case


@pytest.mark.llm_fuzz(budget_usd=0.05)
def test_shipping_is_free_from_fifty_dollars(llm_fuzz_case: Case) -> None:
    total = llm_fuzz_case.input["total"]
    assert (shop.shipping(total) == 0) == (total >= 5000)


@pytest.mark.llm_fuzz(budget_usd=0.05)
def test_shares_add_up(llm_fuzz_case: Case) -> None:
    try:
        share, extra = shop.split_bill(**llm_fuzz_case.input)
    except ValueError:
        return
    assert share * llm_fuzz_case.input["people"] + extra == llm_fuzz_case.input["cents"]


@pytest.mark.llm_fuzz(budget_usd=0.05, params=["url"])
def test_links_run_no_script(llm_fuzz_case: Case) -> None:
    """Browsers ignore the case of a scheme, and the spaces before it."""
    address = shop.link(llm_fuzz_case.input["url"], "offer").split('"')[1]
    assert not address.strip().lower().startswith("javascript:")
