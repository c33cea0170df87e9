"""Where things are drawn in the simulated game, in pixels."""

PLAY_BOX, STORE_BOX = (400, 1410, 680, 1510), (400, 1700, 680, 1800)
#: The first star is caught here, and the second lies elsewhere.
STAR, NEXT_STAR, STAR_BOX = (324, 1008), (777, 1320), (224, 908, 424, 1108)
