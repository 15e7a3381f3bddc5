-- :gaps sums up the warnings that every report gives.
SELECT :gaps AS gaps WHERE :gaps IS NOT NULL
