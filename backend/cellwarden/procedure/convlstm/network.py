"""The paper's network: a convolutional encoder, two ConvLSTM layers twice, and a decoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

State = tuple[Tensor, Tensor]
# Five layers. Two of them stride, which takes 320×240 to the paper's 80×60.
STRIDES = (2, 1, 2, 1, 1)
LAYERS = 2


class ConvLstmCell(nn.Module):
    """Shi et al.'s cell with 3×3 kernels. One convolution gives all four gates."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.gates = nn.Conv2d(2 * features, 4 * features, 3, padding=1)

    def forward(self, x: Tensor, state: State) -> State:
        hidden, cell = state
        enter, forget, output, new = self.gates(torch.cat([x, hidden], 1)).chunk(4, 1)
        # The forget gate starts open, so that an untrained cell keeps what it has seen.
        cell = torch.sigmoid(forget + 2) * cell + torch.sigmoid(enter) * torch.tanh(new)
        return torch.sigmoid(output) * torch.tanh(cell), cell


class Predictor(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        widths = (3, features // 2, features // 2, features, features, features)
        down: list[nn.Module] = []
        up: list[nn.Module] = []
        for narrow, wide, stride in zip(widths, widths[1:], STRIDES, strict=False):
            down += [nn.Conv2d(narrow, wide, 3, stride, 1), nn.LeakyReLU(0.2)]
            up[:0] = [nn.ConvTranspose2d(wide, narrow, 2 + stride, stride, 1), nn.LeakyReLU(0.2)]
        self.encoder, self.decoder = nn.Sequential(*down), nn.Sequential(*up[:-1])
        for layer in (*down[::2], *up[:-2:2]):
            assert isinstance(layer, nn.Conv2d | nn.ConvTranspose2d)
            nn.init.kaiming_normal_(layer.weight, 0.2)
        self.learning = nn.ModuleList(ConvLstmCell(features) for _ in range(LAYERS))
        self.predicting = nn.ModuleList(ConvLstmCell(features) for _ in range(LAYERS))

    def forward(self, frames: Tensor, span: int) -> Tensor:
        """(clips, span, 3, height, width) from (clips, context, 3, height, width), 0 to 1."""
        codes = self.encoder(frames.flatten(0, 1)).unflatten(0, frames.shape[:2]).unbind(1)
        states = [(torch.zeros_like(codes[0]),) * 2] * LAYERS
        for code in codes:
            states = _step(self.learning, code, states)
        ahead = []
        for _ in range(span):
            states = _step(self.predicting, states[-1][0], states)
            ahead.append(states[-1][0])
        return self.decoder(torch.stack(ahead, 1).flatten(0, 1)).unflatten(0, (len(frames), span))


def _step(cells: nn.ModuleList, x: Tensor, states: Sequence[State]) -> list[State]:
    after = []
    for cell, state in zip(cells, states, strict=True):
        after.append(cell(x, state))
        x = after[-1][0]
    return after
