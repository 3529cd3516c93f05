- insert:
    - id: farhand
      name: dsh-farhand
