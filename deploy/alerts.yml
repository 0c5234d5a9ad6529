# Prometheus alert rules for `goldlist serve`. The thresholds are the defaults of [judge].
# A gauge with no data has no sample, so a quiet night fires none of these.
groups:
  - name: goldlist
    rules:
      - alert: RagOverallScoreLow
        expr: rag_eval_overall_score < 0.7
        for: 30m
        labels: {severity: warning}
        annotations: {summary: The overall score is under 0.7.}
      - alert: RagContextSufficiencyLow
        expr: rag_eval_context_sufficiency < 0.7
        for: 30m
        labels: {severity: warning}
        annotations: {summary: The retrieved passages are too often not enough to answer.}
      - alert: RagAnswerRelevanceLow
        expr: rag_eval_answer_relevance < 0.75
        for: 30m
        labels: {severity: warning}
        annotations: {summary: Answer relevance is under 0.75.}
      - alert: RagFaithfulnessLow
        expr: rag_eval_faithfulness < 0.8
        for: 30m
        labels: {severity: warning}
        annotations: {summary: Faithfulness is under 0.8.}
      - alert: RagFaithfulnessCritical
        expr: rag_eval_faithfulness < 0.7
        for: 1h
        labels: {severity: critical}
        annotations: {summary: Faithfulness has been under 0.7 for an hour.}
      - alert: RagThumbsDownSurge
        # At least 10 in an hour, and three times the hourly mean of the day before it.
        expr: >-
          increase(rag_events_total{kind="thumbs_down"}[1h]) >= 10
          unless increase(rag_events_total{kind="thumbs_down"}[1h])
          < 3 * increase(rag_events_total{kind="thumbs_down"}[1d] offset 1h) / 24
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Thumbs-down have surged. Run goldlist reflow.}
      - alert: RagJudgeFailing
        expr: >-
          increase(rag_eval_alert_total{type="judge_failure"}[15m])
          > ignoring(type) 0.05 * increase(rag_eval_judged_total[15m])
        for: 15m
        labels: {severity: warning}
        annotations: {summary: The judge is failing and the online scores cannot be trusted.}
      - alert: RagScheduledRunFailed
        expr: increase(rag_eval_alert_total{type="scheduled_run_failure"}[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: The scheduled evaluation did not finish.}
