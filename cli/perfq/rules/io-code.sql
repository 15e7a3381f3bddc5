-- The rank's slowest file and I/O call, if those were traced. From samples: the time beneath a
-- function that reads or writes, and its caller.
WITH library AS (
    SELECT function, max(incl_weight) AS io_s FROM function_samples
    WHERE rank = :rank AND NOT in_mpi AND event IS NULL AND (
        function GLOB '*printf*' OR function GLOB '*scanf*' OR function GLOB '*fwrite*'
        OR function GLOB '*fread*' OR function GLOB '_gfortran_transfer_*'
        OR function GLOB '_gfortran_st_*' OR function GLOB 'std::*stream*'
        OR function GLOB 'H5D*' OR function GLOB 'nc_[pg][ue]t_*'
        OR function IN ('read', 'write', 'pread', 'pwrite', 'pread64', 'pwrite64', 'fsync'))
),
stacks AS MATERIALIZED (SELECT stack, parent, function FROM stack_samples WHERE rank = :rank)
SELECT coalesce(io_s, 0.0) AS library_s,
       (SELECT caller.function FROM stacks AS own JOIN stacks AS caller ON caller.stack = own.parent
        WHERE own.function = library.function ORDER BY own.stack LIMIT 1) AS io_function,
       (SELECT file FROM files WHERE rank = :rank ORDER BY time_s DESC LIMIT 1) AS file,
       (SELECT site FROM paths
        WHERE rank = :rank AND (name, "group") IN (
            SELECT name, "group" FROM roles WHERE role IN ('file', 'mpi_file'))
        GROUP BY site ORDER BY total(excl_s) DESC LIMIT 1) AS io_site
FROM library
