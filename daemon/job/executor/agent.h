/*
 * `ptxwatchd --agent MARK`: one task of an allocation, which serves the slot of its rank. srun gives every task the
 * same stdin: lines of {"slot", "order", "argv", "cwd"} or {"slot", "cancel"}. An agent says {"ready", "job"} once,
 * then {"record"} for each order, or {"refused"}. srun keeps only short lines whole, so a message goes out in
 * pieces, "SLOT+PIECE" and last "SLOT.PIECE".
 */
#pragma once

/* MARK is a file that the agent must be able to see. Returns the exit status. */
int agent_main(const char *mark);
