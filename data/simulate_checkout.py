"""Writes checkout.csv: a simulated A/B test of a shop's checkout, with a row for each user.

The redesign lifts conversion from 10% to 12.5% on every device, and changes nothing else.
"""

from pathlib import Path

import numpy as np
import pandas as pd

USERS = 8400
generator = np.random.default_rng(4)
is_redesign = generator.random(USERS) < 0.5
users = {
    "variant": np.where(is_redesign, "redesign", "current"),
    "device": generator.choice(["phone", "desktop", "tablet"], USERS, p=[0.5, 0.35, 0.15]),
    "conversion": (generator.random(USERS) < np.where(is_redesign, 0.125, 0.1)).astype(int),
    "load_ms": generator.lognormal(np.log(800), 0.3, USERS).round().astype(int),
    "complaint": (generator.random(USERS) < 0.03).astype(int),
}
pd.DataFrame(users).to_csv(Path(__file__).with_name("checkout.csv"), index=False)
