"""One process under torchrun. It trains each job of a file, and notes what it then holds."""

import hashlib
import json
import sys
from pathlib import Path

import torch

from otherwords import OtherwordsError
from otherwords.learn.loop import Loop
from otherwords.learn.run import train

if __name__ == "__main__":
    jobs, held, run = Path(sys.argv[1]), {}, Loop.run

    def noting(loop, *arguments):
        run(loop, *arguments)
        tensors = b"".join(own.numpy().tobytes() for own in loop.objective.state_dict().values())
        held[loop.folder.name] = hashlib.sha256(tensors).hexdigest()
        held["chance"], held["rank"] = torch.rand(()).item(), loop.team.rank

    Loop.run = noting
    for name, recipe, settings, options in json.loads(jobs.read_text()):
        own = [setting.replace("RANK", str(held.get("rank"))) for setting in settings]
        try:
            train(recipe, jobs.with_name(name), set=own, device="cpu", **options)
        except OtherwordsError as error:
            held[name] = str(error)
        torch.distributed.barrier()  # the next job may read this one's folder
    jobs.with_name(f"held-{held['rank']}.json").write_text(json.dumps(held))
