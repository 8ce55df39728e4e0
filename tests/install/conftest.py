from tests.review.conftest import auditor, repo  # noqa: F401
