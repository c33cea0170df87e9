"""The verbs. Each is one class, with its arguments, description, traits and `run`, in a file for its family."""

import pkgutil
from importlib import import_module

# A verb registers itself as it is declared, so that a new file needs no mention anywhere else.
for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
