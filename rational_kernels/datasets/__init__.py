"""Reading data sets and writing result rows."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach(__name__, ["reader"])
