"""Trains, or resumes, and then audits."""

import hashlib
import logging
from pathlib import Path
from typing import Any

from textattack_disp.errors import InputError
from textattack_disp.files import read_json_object, write_json
from textattack_disp.harden.alternatives import Alternatives
from textattack_disp.harden.audit import audit, audit_folder, conclusion
from textattack_disp.harden.reading import read_material, read_remarks
from textattack_disp.harden.remarks import Remarks
from textattack_disp.harden.rows import hold_out
from textattack_disp.harden.targets import Row, Targets
from textattack_disp.harden.trainer import CHECKPOINT, Trainer, load_student
from textattack_disp.options import Description
from textattack_disp.progress import Progress, no_progress
from textattack_disp.training.loop import training_job

RECORD, FORMAT_VERSION = "hardening.json", 1
MIN_ROWS = 10

_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.1, 1000


def harden(
    model: str,
    data: str,
    out: Path,
    options: Description,
    minutes: float,
    audit_rows: int,
    progress: Progress = no_progress,
    remarks: Path | None = None,
) -> dict[str, Any]:
    """Returns what it also writes to `RECORD`. With no `audit_rows`, it stops after training."""
    own_remarks = read_remarks(remarks, options.encoding) if remarks else []
    victim, rows = read_material(model, data, options)
    if (distinct := len({row.texts for row in rows})) < MIN_ROWS:
        raise InputError(f"harden needs {MIN_ROWS} different texts at the very least, and {data} has {distinct}")
    held = min(_MAX_HELD_OUT, max(2, round(_HELD_OUT_SHARE * distinct)))
    training, held_out = hold_out(rows, held, options.seed)
    if not training:
        raise InputError(f"every row of {data} repeats one of the {held} that are held out, or is part of one")
    identity = {"kind": "hardened", "model": victim.classifier.digest(), "data": _digest(rows), "seed": options.seed}
    identity |= {"minutes": minutes, "head": victim.reader.head, "scores": options.scores, "cutoff": options.cutoff}
    identity["remarks"] = _digest(own_remarks) if own_remarks else None
    with training_job(out, identity, progress) as job:
        if not (out / "config.json").exists():
            note = "Training on %s rows for up to %g minutes; %s are held out. If stopped, the same command resumes."
            logging.getLogger(__name__).info(note, f"{len(training):,}", minutes, f"{len(held_out):,}")
            student, targets = load_student(model), Targets(victim)
            trainer = Trainer(student, targets, Alternatives(), Remarks(targets, own_remarks))
            trained = trainer.train(job, training, 60 * minutes)
            trained |= {"rows": len(training), "from_own_answers": rows[0].label is None}
            write_json(out / RECORD, {"format_version": FORMAT_VERSION, "model": model, "training": trained})
            job.save_pretrained(student.model, student.tokenizer)
            del student, trainer
        job.checkpoint(CHECKPOINT).unlink(missing_ok=True)
        record = read_json_object(out / RECORD)
        if (inside := out / "audit").is_dir() and not audit_folder(out).exists():
            # Where earlier releases kept it.
            inside.rename(audit_folder(out))
        if audit_rows:
            comparisons = audit(model, victim, out, held_out, min(audit_rows, len(held_out)), progress)
            record |= {"head": victim.reader.head, "audit": comparisons, "conclusion": conclusion(comparisons)}
            write_json(out / RECORD, record)
    return record


def _digest(rows: list[Row] | list[str]) -> str:
    return hashlib.sha256(ascii(rows).encode()).hexdigest()
