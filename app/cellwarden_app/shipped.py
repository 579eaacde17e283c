"""Where the pages and the theme are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_IN_WHEEL = (_PACKAGE / "views").is_dir()

PAGES = _PACKAGE / "views" if _IN_WHEEL else _PACKAGE.parents[1] / "pages"
CONFIG = (_PACKAGE if _IN_WHEEL else _PACKAGE.parents[1] / ".streamlit") / "config.toml"
