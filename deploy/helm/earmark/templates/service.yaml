# Headless, so that its name gives a client every replica, and the client spreads its calls over
# them. Behind one address, a connection and all its calls would stay with one replica.
apiVersion: v1
kind: Service
metadata:
  {{- include "earmark.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "earmark.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 50051}
    - {name: metrics, port: 9464}
