-- I/O that was not traced is taken to be the time that has no samples of user code, and the time
-- in I/O libraries.
SELECT coalesce(:seconds, min(guessed_s * (:ranks - 1) / :ranks, :room_s)) AS seconds, guessed_s
FROM (SELECT iif(:traced_s IS NULL,
                 min((max(:work_s - :sampled_s, 0) + :library_s) / :work_s, 1) * :busy_s, NULL)
             AS guessed_s)
