groups:
  - name: truth
    rules:
      - alert: TruthDoesNotPass
        expr: truth_exit_code != 0
        for: 10m
        annotations:
          summary: "{{ $labels.instance }} is not as its manifest says; truth_claim_holds shows which claim"
      - alert: TruthHasStopped
        expr: time() - truth_last_run_timestamp_seconds > 900
        annotations:
          summary: "{{ $labels.instance }} has not been checked for 15 minutes"
