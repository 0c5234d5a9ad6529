# promtool test rules deploy/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: low scores warn after half an hour, and faithfulness turns critical after one
    interval: 1m
    input_series:
      - {series: 'rag_eval_faithfulness{origin="online"}', values: 0.65x90}
      - {series: 'rag_eval_overall_score{origin="online"}', values: 0.6x90}
      - {series: 'rag_eval_context_sufficiency{origin="online"}', values: 0.6x90}
      - {series: 'rag_eval_answer_relevance{origin="online"}', values: 0.7x90}
      - {series: 'rag_eval_answer_relevance{origin="scheduled"}', values: 0.9x90}
    promql_expr_test:
      - {eval_time: 20m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 45m
        expr: count by (severity) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{severity="warning"}', value: 4}]
    alert_rule_test:
      - eval_time: 65m
        alertname: RagFaithfulnessCritical
        exp_alerts:
          - exp_labels: {severity: critical, origin: online}
            exp_annotations: {summary: Faithfulness has been under 0.7 for an hour.}

  - name: no data and a steady trickle of trouble fire nothing
    interval: 1m
    input_series:
      - {series: 'rag_events_total{kind="thumbs_down"}', values: 0+1x1600}
      - {series: 'rag_eval_alert_total{type="judge_failure"}', values: 0+1x1600}
      - {series: rag_eval_judged_total, values: 0+100x1600}
    promql_expr_test:
      - {eval_time: 26h, expr: ALERTS, exp_samples: []}

  - name: a surge of thumbs-down, a failing judge and a failed run
    interval: 1m
    input_series:
      - {series: 'rag_events_total{kind="thumbs_down"}', values: 0+1x1500 1505+5x100}
      - {series: 'rag_eval_alert_total{type="judge_failure"}', values: 0x1500 1+1x100}
      - {series: 'rag_eval_alert_total{type="scheduled_run_failure"}', values: 0x1540 1x60}
      - {series: rag_eval_judged_total, values: 500x1600}
    promql_expr_test:
      - eval_time: 26h
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RagThumbsDownSurge"}', value: 1}
          - {labels: '{alertname="RagJudgeFailing"}', value: 1}
          - {labels: '{alertname="RagScheduledRunFailed"}', value: 1}
