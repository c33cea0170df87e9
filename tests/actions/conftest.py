from gate.conftest import connect, owner, product, when_asked  # noqa: F401
from policy.conftest import asked_for_code, bank, is_painted_out, owned, show, signed_in  # noqa: F401
from screen.images.conftest import game, piece, shell  # noqa: F401
