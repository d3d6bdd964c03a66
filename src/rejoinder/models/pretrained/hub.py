"""Opening a pretrained model by its name or folder."""

import os
from pathlib import Path
from typing import Any

from rejoinder.errors import RejoinderError, Unavailable
from rejoinder.extras import check_extra

COPIES = "REJOINDER_MODELS"  # the variable that names a folder of local copies


def lasting_name(name: str) -> str:
    """A folder's is absolute, so that it means the same from anywhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def cached_revision(name: str) -> str | None:
    """The commit that the name stands for in the hub's cache. A folder has none."""
    from huggingface_hub import try_to_load_from_cache

    config = None if Path(located(name)).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


def located(name: str) -> str:
    """The folder of a local copy, if there is one, or else the name."""
    copy = Path(os.environ.get(COPIES, "")) / Path(name).name
    return str(copy) if os.environ.get(COPIES) and copy.is_dir() else name


def open_pretrained(name: str, auto_class: str, revision: str | None = None, **options: Any) -> tuple[Any, Any]:
    """The tokenizer and the frozen model. No code of the model's own is run, and what is cached needs no network."""
    check_extra("pretrained")
    source = located(name)
    for offline in (True,) if Path(source).is_dir() else (True, False):
        try:
            return _read(source, auto_class, revision, offline, options)
        except Exception as error:  # the hub, its HTTP client, tokenizers and safetensors share no kind of error
            failure = error
    if "trust_remote_code" in str(failure):
        raise RejoinderError(f"{name} needs code of its own, which is never run. Name another model.") from failure
    cause = str(failure).strip().partition("\n")[0]
    raise Unavailable(
        f"The model {name} could not be opened ({cause}). Check the name and the network. "
        f"To use a local copy, keep it in DIR/{Path(name).name} and set {COPIES}=DIR."
    ) from failure


def _read(source: str, auto_class: str, revision: str | None, offline: bool, options: Any) -> tuple[Any, Any]:
    import transformers

    (transformers.logging.disable_progress_bar if offline else transformers.logging.enable_progress_bar)()
    both = {"trust_remote_code": False, "revision": revision, "local_files_only": offline}
    model, found = getattr(transformers, auto_class).from_pretrained(
        source, output_loading_info=True, **both, **options
    )
    if missing := [key for key in found["missing_keys"] if "pooler" not in key]:
        raise ValueError(f"it is another kind of model, without {min(missing)}")
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, split_special_tokens=True, **both)
    return tokenizer, model.eval().requires_grad_(False)
