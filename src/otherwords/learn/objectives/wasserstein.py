"""DialogWAE's three phases: reconstruct, bring prior and posterior together, tell them apart."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn

from otherwords.learn.data import Pair
from otherwords.learn.generators.dialogue.dialogwae import DialogWae
from otherwords.learn.objectives.dialogue import DialogueLikelihood
from otherwords.learn.objectives.interface import MODEL, Part, Progress, Update
from otherwords.learn.recipe.objectives import WaeObjective
from otherwords.learn.recipe.training import Optimizing
from otherwords.metrics.yardstick import Yardstick

LATENT, CRITIC = "latent", "critic"
_LEAK = 0.2


class Wasserstein(DialogueLikelihood):
    generator: DialogWae
    settings: WaeObjective

    def __init__(self, generator: DialogWae, settings: WaeObjective, yardstick: Yardstick) -> None:
        super().__init__(generator, settings, yardstick)
        inputs, width = (
            generator.settings.latent + generator.settings.hidden,
            settings.critic_hidden,
        )
        self.critic = nn.Sequential(
            *(nn.Linear(inputs, width), nn.LeakyReLU(_LEAK)),
            *(nn.Linear(width, width), nn.LeakyReLU(_LEAK)),
            nn.Linear(width, 1),
        )

    def parts(self) -> dict[str, Part]:
        latents = nn.ModuleList([self.generator.prior, self.generator.posterior])
        return {
            MODEL: Part(self.generator),
            LATENT: Part(latents, _rmsprop(self.settings.latent_rate)),
            CRITIC: Part(self.critic, _rmsprop(self.settings.critic_rate)),
        }

    def updates(self, batch: Sequence[Pair], progress: Progress) -> Iterator[Update]:
        generator, settings = self.generator, self.settings
        contexts, targets = self.inputs(batch)
        summary, response = generator.context_vectors(contexts), generator.response_vectors(targets)
        log_p = self._reconstructed(contexts, targets, summary, response, settings.label_smoothing)
        tokens = int((targets >= 0).sum())
        yield Update(-log_p.sum() / tokens, tokens=tokens)

        # The encoders are held fixed from here on, so their one pass serves every phase.
        summary, response = summary.detach(), response.detach()

        def draw() -> tuple[Tensor, Tensor]:
            posterior = generator.from_posterior(contexts, summary, response)
            return posterior, generator.from_prior(contexts, summary)

        def critic(latent: Tensor) -> Tensor:
            verdicts: Tensor = self.critic(torch.cat([latent, summary], 1))
            return verdicts

        posterior, prior = draw()
        yield Update(critic(posterior).mean() - critic(prior).mean(), part=LATENT)

        for _ in range(settings.critic_steps):
            with torch.no_grad():
                posterior, prior = draw()
            gap = critic(posterior).mean() - critic(prior).mean()
            penalty = gradient_penalty(critic, posterior, prior)
            figures = {"gradient_penalty": penalty.item()}
            yield Update(settings.gradient_penalty * penalty - gap, figures, CRITIC)

    def evaluate(self, batches: Sequence[Sequence[Pair]]) -> dict[str, float]:
        """The loss has z from the posterior, as in training. The perplexity has the prior's."""
        generator, total, tokens = self.generator, 0.0, 0
        for contexts, targets in map(self.inputs, batches):
            encoded = generator.context_vectors(contexts), generator.response_vectors(targets)
            total -= float(self._reconstructed(contexts, targets, *encoded).sum())
            tokens += int((targets >= 0).sum())
        return super().evaluate(batches) | {"loss": total / tokens}

    def _reconstructed(
        self,
        contexts: Sequence[str],
        targets: Tensor,
        summary: Tensor,
        response: Tensor,
        smoothing: float = 0.0,
    ) -> Tensor:
        latent = self.generator.from_posterior(contexts, summary, response)
        return self.generator.taught((torch.cat([latent, summary], 1),), targets, smoothing)


def gradient_penalty(critic: Callable[[Tensor], Tensor], first: Tensor, second: Tensor) -> Tensor:
    """E (‖∇_z D‖ - 1)², at a random mixture of each row's two latents."""
    mixed = first.lerp(second, torch.rand_like(first[:, :1])).requires_grad_()
    (slopes,) = torch.autograd.grad(critic(mixed).sum(), mixed, create_graph=True)
    penalty: Tensor = ((slopes.norm(dim=1) - 1) ** 2).mean()
    return penalty


def _rmsprop(rate: float) -> Optimizing:
    return Optimizing(
        optimizer="rmsprop", learning_rate=rate, weight_decay=0.0, gradient_cap="none"
    )
