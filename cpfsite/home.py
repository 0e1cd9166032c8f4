"""The data folder, and the secret key that is generated in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def prepare_home() -> Path:
    if not (given := os.environ.get("CPF_HOME")):
        from platformdirs import user_data_dir

        given = user_data_dir("cpf", appauthor=False)
    home = Path(given).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("imports", "exports"):
            (home / name).mkdir(exist_ok=True)
    except OSError as error:
        raise SystemExit(f"The data folder {home} cannot be used: {error.strerror}. Set CPF_HOME.") from None
    return home


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # A link appears whole or not at all, so two first starts agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
