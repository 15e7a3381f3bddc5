-- Waiting for a pipe or a socket is no slow file, so the user's files come first.
SELECT * FROM io
ORDER BY kind != 'file', kind != 'standard', time_s DESC, file
