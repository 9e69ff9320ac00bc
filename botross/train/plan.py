"""What a run trains on and with which options, settled from what was asked, the start model and the run's folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from accelerate import PartialState

from botross.core.brushes import BRUSHES, Brush, is_landscape
from botross.painting.painter import Painter
from botross.train import checkpoint
from botross.train.data.retouch import all_retouched
from botross.train.data.samples import Sample
from botross.train.data.training_set import LEAST_HELD_OUT, TrainingSet, hold_out
from botross.train.options import TrainingOptions
from botross.train.outputs import read_record

Data = str | Path | TrainingSet | Sequence[Sample] | None


@dataclass(frozen=True)
class Plan:
    run: Path
    options: TrainingOptions
    data: TrainingSet
    start: Painter | None  # the model that is fine-tuned
    template: Painter | None  # whose architecture and enlarger are kept: the run's saved model, or else `start`
    origin: dict[str, str]  # checksums of the pairs and of `start`, which must not change when the run resumes
    least_held_out: int

    @property
    def keeps_brushes(self) -> bool:
        """Whether there is a start model, and the data is labelled in its brushes."""
        return self.start is not None and tuple(self.data.brushes) == self.start.brushes

    def state(self) -> checkpoint.State:
        """The part of a checkpoint that `plan_run` reads when the run resumes."""
        return {
            "options": asdict(self.options),
            "brushes": [*map(asdict, self.data.brushes)],
            "origin": self.origin,
            "least_held_out": self.least_held_out,
        }


def plan_run(
    run: Path,
    options: TrainingOptions,
    data: Data,
    start: Painter | None,
    classes: Path | None,
    state: checkpoint.State,
) -> Plan:
    """`state` is the checkpoint in `run`, if it has one. Other data or another start model than it had are refused."""
    template = Painter.from_pretrained(run / "model", "cpu") if (run / "model").exists() else start
    if start:
        options = replace(options, side=start.generator.side)
    if template:
        options = replace(options, widths=template.generator.widths, blocks=template.generator.blocks)
    if state:  # a run that version 0.1 began has no retouching
        options = replace(options, retouch=state["options"].get("retouch", False))
    elif data is None and options.method == "botross":
        options = replace(options, retouch=True)
    least_held_out = state.get("least_held_out", 0) if state else LEAST_HELD_OUT  # version 0.1 had no least

    if isinstance(data, str | Path | None):
        with PartialState().main_process_first():
            data = TrainingSet.open(data, options.side, _expected_brushes(start, state), classes, least_held_out)
    elif not isinstance(data, TrainingSet):
        data = TrainingSet(*hold_out(data), template.brushes if template else BRUSHES)

    origin = checkpoint.describe_origin(data.fitted, start.generator if start else None)
    origin["number of classes"] = str(len(data.brushes))
    if state:
        fixed = {name: getattr(options, name) for name in ("method", "side", "backbones")}
        was = read_record(run / "model") | state["options"] | state.get("origin", {})
        checkpoint.refuse_other_run(run, was, fixed | origin | {"pairs": len(data.fitted)})
    if not is_landscape(data.brushes):  # unpaired sketches are bent ones, and exact label maps must stay exact
        options = replace(options, unpaired=0)
    if options.retouch:
        data = replace(data, fitted=all_retouched(data.fitted), held_out=all_retouched(data.held_out))
    plan = Plan(run, options, data, start, template, origin, least_held_out)
    return plan if plan.keeps_brushes else replace(plan, options=replace(options, keep_shapes=False))


def _expected_brushes(start: Painter | None, state: checkpoint.State) -> Sequence[Brush] | None:
    """A run goes on with the landscape brushes that it began with, even if this version has more."""
    if state and is_landscape(began := checkpoint.saved_brushes(state)):
        return began
    return start.brushes if start else None
