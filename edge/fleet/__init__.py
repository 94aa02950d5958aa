"""Many nodes as peers on one broker: one gallery, journeys, and the state of the site."""
