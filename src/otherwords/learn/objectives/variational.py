"""The variational loss: every decoder's cross-entropy, the KL term, and a push for diversity."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from otherwords.learn.diagnostics import latent_figures
from otherwords.learn.generators.variational import Variational
from otherwords.learn.generators.words import NO_TOKEN
from otherwords.learn.layers.latent import likeness
from otherwords.learn.layers.recurrent import last_of
from otherwords.learn.objectives.interface import Progress, Update
from otherwords.learn.objectives.likelihood import Likelihood
from otherwords.learn.objectives.rewordings import Rewordings
from otherwords.learn.recipe.objectives import LikelihoodObjective, VariationalObjective
from otherwords.learn.tensors import padded

_DIVERSE_DRAWS = 3


class VariationalLikelihood(Likelihood):
    generator: Variational

    def __init__(self, generator: Variational, settings: VariationalObjective) -> None:
        super().__init__(generator, LikelihoodObjective(kind="likelihood"))
        self.variational = settings

    def updates(self, batch: Sequence[Rewordings], progress: Progress) -> Iterator[Update]:
        generator, settings = self.generator, self.variational
        source_ids = generator.source_ids([example.source for example in batch])
        rows = [generator.encode(example.source, example.outputs[0].text) for example in batch]
        targets = padded(rows, NO_TOKEN, generator.device)
        posterior = generator.posterior(source_ids, targets)

        draws = _DIVERSE_DRAWS if settings.diversity else 1
        scored = draws if settings.scores_every_draw else 1
        latents = [posterior.sample() for _ in range(draws)]
        source_ids, targets = source_ids.repeat(scored, 1), targets.repeat(scored, 1)
        steps_alone = self._steps_alone(progress)
        if settings.warm_start and progress.step == steps_alone > 0:
            generator.spread_first_decoder()
        links = generator.chain(
            source_ids,
            torch.cat(latents[:scored]),
            count=1 if progress.step < steps_alone else None,
            teacher=targets if settings.draft == "teacher" else None,
        )
        taught = [generator.taught(link, targets) for link in links]
        entropies = torch.stack([-log_p.sum(1).mean() for log_p, _ in taught])

        divergence = posterior.divergence().mean(0)
        span = settings.annealing_epochs
        beta = settings.kl_weight * (min(progress.epochs / span, 1) if span else 1)
        loss = variational_loss(entropies, divergence, beta, settings.free_bits)
        figures = {f"loss_of_decoder_{n}": own for n, own in enumerate(entropies.tolist(), 1)}
        figures["kl"] = divergence.sum().item()
        if settings.diversity:
            finals = [last_of(taught[-1][1].states, targets >= 0)]
            for latent in latents[scored:]:
                given = links[-1].given._replace(latent=latent)
                states = links[-1].decoder.read(generator.embed_previous(targets), given)[0]
                finals.append(last_of(states, targets >= 0))
            alike = likeness(torch.cat(finals).unflatten(0, (draws, -1))).mean()
            loss, figures["likeness"] = loss + settings.diversity * alike, alike.item()
        yield Update(loss, figures)

    def _steps_alone(self, progress: Progress) -> int:
        """Free drafts are not worth reading until the first decoder has learned a little."""
        if self.variational.draft == "teacher":
            return 0
        asked = self.variational.first_decoder_epochs * progress.steps_an_epoch
        return math.ceil(min(asked, progress.planned_steps / 2))

    def evaluate(self, batches: Sequence[Sequence[Rewordings]]) -> dict[str, float]:
        """With free drafts, whatever training used: a taught draft gives the reference away."""
        pairs = [(e.source, e.outputs[0].text) for batch in batches for e in batch]
        return super().evaluate(batches) | latent_figures(self.generator, pairs)


def variational_loss(entropies: Tensor, divergence: Tensor, beta: float, floor: float) -> Tensor:
    """`entropies` [decoders] are summed over tokens, as the KL is over `divergence` [latent]."""
    return entropies.mean() + beta * divergence.clamp(min=floor).sum()
