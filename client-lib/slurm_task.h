/* perfd-wrap as the Slurm plugin runs it. A plugin cannot put a wrapper in front of a task, so it
 * has us work out the environment, in a process of our own where a fault cannot hurt the task:
 *
 *     perfd-wrap --slurm-task check OPTIONS
 *     perfd-wrap --slurm-task chosen|default|off OPTIONS PROGRAM
 *
 * OPTIONS is one word. We print each change as NAME=VALUE or NAME, with a NUL after it. This is no
 * interface: the plugin comes from the same installation. */
#pragma once

#define SLURM_TASK_FLAG "--slurm-task"
#define SLURM_TASK_WRONG_OPTIONS 125 /* the exit status */
