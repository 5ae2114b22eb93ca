package dev.colonnade.bench.report;

/** Which errors make a benchmark fail. A wrong answer always does. */
public enum Strictness {
  /** Every engine must finish every block. */
  ALL_MUST_FINISH,
  /** Memory is short on purpose, so a peer's failure is a finding. Colonnade must finish. */
  PEERS_MAY_FAIL,
  /** An error is an answer like any other: each engine must raise the reference's. */
  ERRORS_ARE_ANSWERS
}
