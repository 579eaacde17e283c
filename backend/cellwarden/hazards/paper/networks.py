"""The paper's three networks: word embedding, one layer that reads, and a linear layer."""

import torch
from torch import Tensor, nn

from cellwarden.hazards.paper.preparation import PADDING
from cellwarden.hazards.rating import INDICES

_RUNS = (2, 3, 4, 5)


class Network(nn.Module):
    def __init__(self, words: int, embedding: int, features: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(words + 1, embedding, padding_idx=PADDING)
        self.classify = nn.Linear(features, len(INDICES))

    def activations(self, embedded: Tensor) -> Tensor:
        """(texts, steps, features), from (texts, steps, embedding)."""
        raise NotImplementedError

    def pool(self, activations: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, embedded: Tensor) -> Tensor:
        return self.classify(self.pool(self.activations(embedded)))


class Recurrent(Network):
    def __init__(self, words: int, embedding: int, units: int, both_ways: bool) -> None:
        super().__init__(words, embedding, units * (1 + both_ways))
        self.lstm = nn.LSTM(embedding, units, batch_first=True, bidirectional=both_ways)
        # The forget gate starts open, as in the paper's toolbox, or early words never count.
        for name, bias in self.lstm.named_parameters():
            if name.startswith("bias_ih"):
                nn.init.ones_(bias.data[units : 2 * units])

    def activations(self, embedded: Tensor) -> Tensor:
        return self.lstm(embedded)[0]

    def pool(self, activations: Tensor) -> Tensor:
        """The last step of each direction."""
        units = self.lstm.hidden_size
        return torch.cat([activations[:, -1, :units], activations[:, 0, units:]], 1)


class Convolutional(Network):
    """Filters over runs of 2 to 5 words, each taken where it responds most."""

    def __init__(self, words: int, embedding: int, units: int) -> None:
        filters = max(1, units // len(_RUNS))
        super().__init__(words, embedding, filters * len(_RUNS))
        self.runs = nn.ModuleList(nn.Conv1d(embedding, filters, n, padding=n - 1) for n in _RUNS)
        self.dropout = nn.Dropout(0.2)

    def activations(self, embedded: Tensor) -> Tensor:
        steps, turned = embedded.shape[1], embedded.transpose(1, 2)
        return torch.cat([run(turned)[..., :steps] for run in self.runs], 1).relu().transpose(1, 2)

    def pool(self, activations: Tensor) -> Tensor:
        return self.dropout(activations.amax(1))
