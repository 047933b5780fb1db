# SPDX-License-Identifier: MIT
"""
Arrays on Tenstorrent Blackhole cards, with NumPy's operators, broadcasting and views.

    with foundry_tt.Card() as card:
        x, w = card.array(x), card.array(w, format="bfp8")
        print(numpy.asarray(foundry_tt.softmax(x @ w)))
"""
from . import _functions, _layers
from ._array import Array, matmul
from ._card import Card
from ._functions import *  # noqa: F401, F403
from ._kernel import Kernel
from ._layers import *  # noqa: F401, F403
from ._queue import Error
from ._record import Recording

__all__ = ["Array", "Card", "Error", "Kernel", "Recording", "matmul"]
__all__ += _functions.__all__
__all__ += _layers.__all__
