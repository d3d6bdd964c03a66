"""Opening a pretrained model by its name or folder."""

from importlib.util import find_spec
from typing import Any

from rejoinder.errors import RejoinderError


def check_installed() -> None:
    if find_spec("transformers") is None:
        raise RejoinderError('This needs the extra "pretrained". Install it with: pip install "rejoinder[pretrained]"')


def open_pretrained(name: str, auto_class: str, device: str) -> tuple[Any, Any]:
    """The tokenizer and the model, in fp32. No code of the model's own is run."""
    check_installed()

    import transformers

    from rejoinder.models.hardware import choose_device

    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, split_special_tokens=True)
        model = getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False, dtype="float32")
    except (OSError, ValueError) as error:
        raise RejoinderError(
            f"The model {name} could not be opened ({str(error).splitlines()[0]}). "
            "Check the name and the network, or name a folder that holds a copy."
        ) from error
    return tokenizer, model.to(choose_device(device)).eval()
