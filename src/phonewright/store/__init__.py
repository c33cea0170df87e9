"""What lasts: one SQLite database, and the files beside it in the home folder."""

from phonewright.store.cipher import Cipher
from phonewright.store.requests import Question, Request
from phonewright.store.state import Records, Store
from phonewright.store.trace import Decision, Entry, Recording, RunKind
