SELECT :has_estimates AS has_estimates WHERE :has_estimates
