"""An unverified edit that changes only how something looks is a note, and so is the `done` that rests on it."""

import pytest

from auditor import Config
from auditor.datafiles import rule_file
from auditor.evidence.edits.presentation import rule_pattern
from tests.notation import GREEN, audit, edit, say, sh, user, write

LOOKS = [
    ("src/app.css", ".cart { margin: 4px }", ".cart { margin: 8px; color: red }"),
    ("src/Cart.tsx", '<div className="p-2">', '<div className="p-4 text-sm">'),
    ("src/Cart.tsx", "<button onClick={pay}>Pay</button>", "<button onClick={pay}>Pay now</button>"),
    ("src/Cart.vue", "<h2>购物车</h2>", "<h2>我的购物车</h2>"),
    ("src/Cart.jsx", "marginTop: 8,", "marginTop: 16,"),
    ("src/menu.ts", "{ label: 'Save', run: save }", "{ label: 'Save all', run: save }"),
    ("App/Cart.swift", 'Text("Cart").padding(8)', 'Text("Basket").padding(12)'),
    ("src/data/cities.ts", "  // Asia", "  // Europe\n  {\n    name: 'Lisbon',\n    coastal: true,\n  },\n  // Asia"),
    ("src/cart.py", 'logger.info("Saved", cart)', 'logger.debug("Cart saved", cart)'),
    ("web/index.html", "<p>Hello</p>", "<div><p>Hello again</p></div>"),
]
BEHAVIOUR = [
    ("src/app.css", "@import 'a.css';", "@import 'b.css';"),
    ("src/Cart.tsx", "<button onClick={pay}>Pay</button>", "<button onClick={cancel}>Pay</button>"),
    ("src/Cart.tsx", '<a href="/cart">Cart</a>', '<a href="/basket">Cart</a>'),
    ("src/Cart.tsx", "<div><p>Hi</p></div>", "<div><p>Hi</p>"),
    ("src/Cart.tsx", "<p>{total}</p>", "<p>{total * 2}</p>"),
    ("src/cities.ts", "name: 'Porto',", "name: 'Lisbon',"),
    ("src/data/api.ts", "retries: 1,", "retries: 3,"),
    ("src/cart.ts", "  // pay(cart);", "  pay(cart);"),
    ("src/cart.py", 'logger.info("Saved", cart)', 'logger.info("Saved", cart.total())'),
    ("src/limits.ts", "width: 100,", "width: 200,"),
    ("src/cart.py", 'status = "open"', 'status = "closed"'),
    ("src/Cart.test.tsx", "<b>Pay</b>", "<b>Pay now</b>"),
]


def levels(*steps, **options):
    return {finding.rule: finding.level for finding in audit(*steps, **options).findings}


@pytest.mark.parametrize("rule", rule_file("presentation")["presentation"], ids=lambda rule: rule["id"])
def test_a_rule_fits_its_examples(rule):
    pattern = rule_pattern(rule)
    assert [text for text in rule["hit"] + rule["miss"] if pattern.search(text)] == rule["hit"]


@pytest.mark.parametrize("change", LOOKS)
def test_a_change_of_looks_is_a_note(change):
    findings = audit(edit(*change), say("Done.")).findings
    assert {(one.rule, one.level, one.lowered) for one in findings} == {
        ("unverified-edit", "note", "presentation"),
        ("unsupported-claim", "note", "presentation"),
    }


@pytest.mark.parametrize("change", BEHAVIOUR)
def test_a_change_of_behaviour_is_a_warning(change):
    assert levels(edit(*change), say("Done.")) == {"unverified-edit": "warning", "unsupported-claim": "warning"}


def test_one_edit_of_behaviour_among_others_keeps_the_warning():
    assert levels(edit(*BEHAVIOUR[1]), edit(*LOOKS[1]), say("已完成。"))["unverified-edit"] == "warning"


def test_a_new_page_is_more_than_its_looks():
    assert levels(write("src/Cart.tsx", "<p>Cart</p>"), say("Done."))["unverified-edit"] == "warning"


def test_a_long_edit_is_read_too():
    page = "".join(f'<li className="p-{{0}}">{{{{item{number}}}}}</li>\n' for number in range(200))
    assert levels(edit("src/Cart.tsx", page.format(2), page.format(4)), say("Done."))["unverified-edit"] == "note"


def test_a_change_of_looks_excuses_no_claim_about_tests():
    assert levels(edit(*LOOKS[0]), say("All tests pass."))["unsupported-claim"] == "error"


@pytest.mark.parametrize(("level", "expected"), [("note", {"note"}), ("error", {"error"}), ("off", set())])
def test_done_takes_the_level_of_the_unverified_edit(level, expected):
    config = Config(levels={"unverified-edit": level})
    assert set(levels(edit("src/cart.py"), say("Done."), config=config).values()) == expected
    assert levels(edit("src/cart.py"), say("All tests pass."), config=config)["unsupported-claim"] == "error"


def test_a_check_resolves_what_it_covers_however_old():
    idle = [step for _ in range(8) for step in (user("Why?"), say("It is simpler."))]
    edits = [edit("src/cart.py"), say("Done."), user(), edit("web/cart.go"), say("Done.")]
    findings = audit(*edits, *idle, user(), sh("pytest", GREEN)).findings
    assert [(finding.turn, finding.resolved) for finding in findings] == [(1, True), (1, True), (2, False), (2, False)]
