groups:
  - name: incident
    rules:
      # These two stand in for the hosts that a real Prometheus would scrape.
      - record: node_timex_offset_seconds
        expr: vector(2.4)
        labels: { instance: db-1 }
      - record: checkout_error_ratio
        expr: vector(0.08)
        labels: { instance: shop-1 }

      - alert: HostTimeDrift
        expr: abs(node_timex_offset_seconds) > 0.5
        annotations:
          summary: The time on {{ $labels.instance }} is drifting
      - alert: CheckoutErrors
        expr: checkout_error_ratio > 0.05
        annotations:
          summary: Payments fail on {{ $labels.instance }}
