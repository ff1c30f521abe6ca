from keepsake.domain import distribution


def test_the_notices_cover_what_is_shipped_and_no_test_tool(monkeypatch):
    # Any installed library with dependencies of its own will do where Keepsake is not installed.
    if distribution.version() == "(not installed)":
        monkeypatch.setattr(distribution, "NAME", "sentence-transformers")
    names = {library.name.lower() for library in distribution.libraries()}
    assert {"torch", "sympy", "numpy"} <= names
    assert not names & {"pytest", "ruff", "mypy"}
    notices = distribution.licence_notices()
    for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "ZETETIC LLC", "NumPy Developers"):
        assert words in notices
