"""The peers of versus_transformers.py: Trainer with PEFT, TRL's RLOO trainer, and `generate`.

It answers each line of JSON on its standard input with one that gives the seconds.
"""

import contextlib
import ctypes
import json
import sys
import tempfile
import time

import datasets
import peft
import safetensors.torch
import torch
import transformers
import trl
from torch.nn.utils.rnn import pad_sequence

DTYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
OPTIONS = {
    "use_cpu": True,
    "bf16": False,  # the weights are in bf16 already, which is faster than autocast
    "gradient_checkpointing": False,
    "optim": "adamw_torch_fused",
    "save_strategy": "no",
    "logging_strategy": "no",
    "report_to": [],
    "disable_tqdm": True,
}


class Clock(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, *_: object, **__: object) -> None:
        self.ends.append(time.perf_counter())


def lora(job: dict) -> peft.LoraConfig:
    return peft.LoraConfig(r=job["rank"], lora_alpha=job["rank"], target_modules="all-linear", task_type="CAUSAL_LM")


def merge(job: dict, folder: str) -> dict[str, float]:
    """Save a base with rejoinder's adapter in its own weights."""
    model = peft.get_peft_model(loaded(job | {"attention": "eager"}).float(), lora(job))
    peft.set_peft_model_state_dict(model.base_model.model, safetensors.torch.load_file(job["adapter"]))
    model.merge_and_unload().save_pretrained(job["out"])
    transformers.AutoTokenizer.from_pretrained(job["base"]).save_pretrained(job["out"])
    return {}


def loaded(job: dict) -> transformers.PreTrainedModel:
    options = {"attn_implementation": job["attention"], "dtype": DTYPE}
    return transformers.AutoModelForCausalLM.from_pretrained(job["base"], **options)


def trainable(job: dict) -> peft.PeftModel:
    return peft.get_peft_model(loaded(job), lora(job), autocast_adapter_dtype=False)


def timed(trainer: transformers.Trainer) -> dict[str, float]:
    """All but the first step."""
    trainer.add_callback(clock := Clock())
    trainer.train()
    return {"seconds": clock.ends[-1] - clock.ends[0]}


def likelihood(job: dict, folder: str) -> dict[str, float]:
    """It gets rejoinder's batches, which are sorted by length, so there is little padding."""

    def collate(batches: list[list]) -> dict[str, torch.Tensor]:
        inputs = [torch.tensor(context + reply) for context, reply in batches[0]]
        labels = [torch.tensor([-100] * len(context) + reply) for context, reply in batches[0]]
        return {"input_ids": pad_sequence(inputs, True), "labels": pad_sequence(labels, True, -100)}

    steps = {"per_device_train_batch_size": 1, "num_train_epochs": 1, "train_sampling_strategy": "sequential"}
    arguments = transformers.TrainingArguments(folder, remove_unused_columns=False, **steps, **OPTIONS)
    return timed(transformers.Trainer(trainable(job), arguments, collate, job["batches"]))


def policy(job: dict, folder: str) -> dict[str, float]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(job["base"], padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    arguments = trl.RLOOConfig(
        folder,
        per_device_train_batch_size=job["posts"] * job["samples"],
        num_generations=job["samples"],
        max_completion_length=job["longest"],
        max_steps=len(job["prompts"]) // job["posts"],
        shuffle_dataset=False,
        beta=0.03,
        disable_dropout=True,
        **OPTIONS,
    )

    def variety(completions: list[str], **_: object) -> list[float]:
        return [len(set(text.split())) / (1 + len(text.split())) for text in completions]

    prompts = datasets.Dataset.from_dict({"prompt": [tokenizer.decode(tokens) for tokens in job["prompts"]]})
    return timed(trl.RLOOTrainer(trainable(job), variety, arguments, prompts, processing_class=tokenizer))


@torch.inference_mode()
def replies(job: dict, folder: str) -> dict[str, float]:
    model, prompts, lengths = loaded(job), sorted(map(torch.tensor, job["prompts"]), key=len), []
    options = {"do_sample": True, "top_k": 0} if job["decoding"] == "sample" else {"do_sample": False}
    ends = {"max_new_tokens": job["longest"], "eos_token_id": job["end"], "pad_token_id": job["end"]}
    started = time.perf_counter()
    for start in range(0, len(prompts), job["batch"]):
        inputs = pad_sequence(prompts[start : start + job["batch"]], True, -1, "left")
        found = model.generate(inputs.clamp(min=0), attention_mask=(inputs >= 0).long(), **options, **ends)
        lengths += (found[:, inputs.size(1) :] != job["end"]).sum(dim=1).tolist()
    return {"seconds": time.perf_counter() - started, "tokens": sum(lengths) / len(lengths)}


def main() -> None:
    for threshold, size in [(-1, 256 * 2**20), (-3, 32 * 2**20)]:  # glibc keeps freed memory, as it does for rejoinder
        ctypes.CDLL(None).mallopt(threshold, size)
    transformers.logging.disable_progress_bar()
    for job in map(json.loads, sys.stdin):
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
            answer = {work.__name__: work for work in (merge, likelihood, policy, replies)}[job["work"]](job, folder)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
