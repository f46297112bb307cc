groups:
  - name: incident
    rules:
      - alert: KubePodCrashLooping
        expr: max by (namespace, pod, container) (max_over_time(kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"}[5m])) >= 1
        labels: { severity: critical }
        annotations:
          summary: A container of {{ $labels.namespace }} keeps crashing
          runbook_url: https://runbooks.example.com/kubernetes/crash-loop/
      - alert: CheckoutErrors
        expr: checkout_error_ratio > 0.05
        labels: { severity: critical }
        annotations:
          summary: Payments fail on {{ $labels.instance }}
      - alert: HostTimeDrift
        expr: abs(node_timex_offset_seconds) > 0.5
        labels: { severity: warning }
        annotations:
          summary: The time on {{ $labels.instance }} is drifting
