# Makes, in the current folder, certificates as operators make them. NAME.crt goes with NAME.key.
set -e

# issue NAME COMMON_NAME ISSUER [EXTENSIONS]. Without extensions, OpenSSL 3.0 makes version 1.
issue() {
  openssl req -new -nodes -newkey ${KEY:-ec -pkeyopt ec_paramgen_curve:P-256} -keyout "$1.key" -subj "/CN=$2" -out request
  printf "$4" >extensions
  if [ "$3" = "$1" ]; then signer="-signkey $1.key"; else signer="-CA $3.crt -CAkey $3.key -CAcreateserial"; fi
  openssl x509 -req -in request -days "${DAYS:-2}" $signer ${4:+-extfile extensions} -out "$1.crt"
}
# below NAME COMMON_NAME ISSUER [EXTENSIONS] is the same, and the server sends its issuer too.
below() {
  issue "$@"
  cat "$3.crt" >>"$1.crt"
}
CA='basicConstraints=critical,CA:true'
NAME='subjectAltName=DNS:localhost'

# The recipes of PostgreSQL's manual.
openssl req -new -x509 -days 2 -nodes -text -out self.crt -keyout self.key -subj /CN=localhost
KEY=rsa:2048 issue root root root "$CA"
KEY=rsa:2048 issue manual localhost root
issue intermediate intermediate root "$CA"
below chained localhost intermediate

issue other other other "$CA"
issue impostor root impostor "$CA"
issue forged localhost impostor
issue old-root old-root old-root
issue of-old-root localhost old-root
issue named localhost root 'subjectAltName=DNS:db.test,DNS:*.db.test'
issue by-address localhost root 'subjectAltName=IP:127.0.0.1'
DAYS=-1 issue expired localhost root
DAYS=-1 issue expired-root expired-root expired-root "$CA"
issue of-expired-root localhost expired-root
issue for-clients localhost root 'extendedKeyUsage=clientAuth'
issue unknown-rule localhost root '1.2.3.4=critical,ASN1:NULL'
below of-a-server localhost manual
below of-no-authority localhost named
issue last last root "$CA,pathlen:0"
below too-deep too-deep last "$CA"
below of-too-deep localhost too-deep
issue confined confined root "$CA\nnameConstraints=critical,permitted;DNS:db.test"
below within a.db.test confined 'subjectAltName=DNS:a.db.test'
below outside localhost confined "$NAME"
below outside-by-common-name a.test confined

issue client trawline root
openssl pkey -in client.key -outform der -out client.der

issue revoked localhost root
printf '[ca]\ndefault_ca=c\n[c]\ndatabase=index\ncrlnumber=number\ndefault_md=sha256\ndefault_crl_days=2\n' >ca.conf
: >index
echo 01 >number
openssl ca -config ca.conf -cert root.crt -keyfile root.key -revoke revoked.crt
openssl ca -config ca.conf -cert root.crt -keyfile root.key -gencrl -out root.crl
chmod 600 ./*.key client.der
