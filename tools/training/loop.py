"""The training loop of every network: Muon, a rate that falls to zero, and checkpoints."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tools.training.networks import Block

RATE, DECAY = 4e-3, 0.08
WARM_UP_STEPS, CHECKPOINT_STEPS = 100, 250
FALLING_SHARE = 0.8  # of the run; the rate is constant before
ROUNDED_SHARE = 0.02  # of the run, at its end: quantisation-aware

Losses = Callable[[np.random.Generator], dict[str, Tensor]]


def arguments(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path, help="the folder of training data and checkpoints")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    return args


def train(net: nn.Module, losses: Losses, steps: int, checkpoint: Path, peak: float = RATE) -> None:
    """Minimise the sum of `losses`, going on from the checkpoint if there is one."""
    wide = [p for p in net.parameters() if p.ndim == 2 and min(p.shape) > 16]
    rest = [p for p in net.parameters() if all(p is not other for other in wide)]
    muon = torch.optim.Muon(wide, weight_decay=DECAY, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(rest, weight_decay=0)
    average = AveragedModel(net, multi_avg_fn=get_ema_multi_avg_fn(0.95), use_buffers=True)
    parts: dict[str, nn.Module | torch.optim.Optimizer]
    parts = {"net": net, "muon": muon, "adam": adam, "average": average}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, "cpu")
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    history, started = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        rate = peak * min(step / WARM_UP_STEPS, 1, (1 - (step - 1) / steps) / FALLING_SHARE)
        Block.rounding = step > (1 - ROUNDED_SHARE) * steps
        with torch.autocast(wide[0].device.type, torch.bfloat16):
            terms = losses(np.random.default_rng(step))
        torch.stack(list(terms.values())).sum().backward()
        for optimiser in (muon, adam):
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
        history.append(torch.stack(list(terms.values())).detach())
        if step % 10 == 0:
            average.update_parameters(net)
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({**state, "step": step}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            means = dict(
                zip(
                    terms,
                    torch.stack(history).double().mean(0).round(decimals=4).tolist(),
                    strict=True,
                )
            )
            print(f"step {step}, {(time.monotonic() - started) / 60:.1f} min: {means}", flush=True)
            history.clear()


def restore(net: nn.Module, checkpoint: Path, prefix: str = "") -> None:
    """Load the averaged weights, ready for inference."""
    saved = torch.load(checkpoint, "cpu")["average"]
    net.load_state_dict({name: saved[f"module.{prefix}{name}"] for name in net.state_dict()})
    net.eval()
