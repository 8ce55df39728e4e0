from auditor.literals import Literals


def test_literals_that_overlap_are_all_found():
    assert Literals(["fail", "failed", "led", "ok"]).found_in("1 failed") == {"fail", "failed", "led"}


def test_a_lone_surrogate_hides_nothing():
    assert Literals(["通过", "passed"]).found_in("\ud83d 3 passed 通过") == {"通过", "passed"}
